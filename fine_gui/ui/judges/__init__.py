"""The Judges screen and its dialogs."""
