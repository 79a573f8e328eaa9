.[] | [.id, .customer, (.items | join(" "))] | @csv
