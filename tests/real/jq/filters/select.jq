.[] | select(.total > 1) | .id
