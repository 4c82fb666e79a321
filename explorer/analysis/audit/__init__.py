"""The audit of a data set: the best score that any weights could reach, and what stands in its way."""
