"""Model servers and local models behind one protocol."""
