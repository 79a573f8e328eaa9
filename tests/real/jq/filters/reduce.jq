reduce .[].items[] as $item (0; . + ($item | length))
