"""The public calls, a folder for each job. `themecrawl` exports them."""
