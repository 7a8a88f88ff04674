"""The scripts that make the weights which the package ships."""
