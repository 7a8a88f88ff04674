"""Pages through themes that load their members by script. `paging` tries the `ways`, from the cheapest."""
