"""What a page gives away about the members that its scripts load. Nothing here runs a script or makes a request."""
