"""A4 PDFs. Qt sets the text, since it finds a font for every script."""
