"""What file readers share: detection, decoding and zips. Also the JSON Lines format."""
