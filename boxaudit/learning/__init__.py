"""What learns from a reviewer: the queue, the finder, the linear SVM and tree covers."""
