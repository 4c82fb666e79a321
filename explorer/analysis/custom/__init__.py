"""The diagnosis of the user's own model, from its trace and from trials."""
