"""The local web page and JSON API behind `cola serve`."""
