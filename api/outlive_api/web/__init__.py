"""What all routes share: errors, paging, downloads and the guards around each request."""
