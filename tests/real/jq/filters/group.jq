group_by(.customer) | map({(.[0].customer): map(.total) | add}) | add
