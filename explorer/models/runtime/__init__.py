"""What runs a built-in model in torch: its weights, its device and the pooling over neighbours."""
