"""The story as a PowerPoint file. `deck.write_slides` is the way in."""
