"""Random race-free kernels, checked against an oracle. See README.md."""
