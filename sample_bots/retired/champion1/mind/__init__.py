"""How the champion thinks. In every list and array, faces count from 0, which is the ace."""
