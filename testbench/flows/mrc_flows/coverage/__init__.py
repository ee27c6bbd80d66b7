"""Line, branch, toggle and functional coverage."""
