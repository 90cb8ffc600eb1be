"""The lattice with parts, whose rates may change with time, crowding and place, and whose cells may die."""
