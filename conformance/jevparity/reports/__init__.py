"""Every output format. Each renders from the results model alone."""
