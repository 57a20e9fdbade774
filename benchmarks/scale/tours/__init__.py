"""Each person's way through their screens. A tour can be taken again, as it undoes what it must."""
