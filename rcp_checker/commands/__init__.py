"""One public function for each command: load, decide, and return a frozen outcome. None prints or exits."""
