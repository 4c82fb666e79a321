"""One file for each model that comes with the app, beside the parts that several of them share."""
