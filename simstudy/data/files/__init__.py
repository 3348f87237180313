"""Users' files. A reader per format gives raw columns, and one piece of code gives those their types."""
