"""What every lab is built from: addresses, settings, data and scenes."""
