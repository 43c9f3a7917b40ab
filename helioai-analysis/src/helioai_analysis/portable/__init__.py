"""What runs both in the sandbox and in exported notebooks. It never imports `helioai`."""
