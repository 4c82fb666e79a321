"""The user's own model: loading its code, giving it the tensors that it expects, and tracing its steps."""
