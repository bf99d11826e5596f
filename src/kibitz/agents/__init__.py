"""Networks, agent files and inference. Only `network` imports PyTorch."""
