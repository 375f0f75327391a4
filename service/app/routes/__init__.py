"""The routes that only `pathloom app` has. They pass no privacy gate, so `serve` never mounts them."""
