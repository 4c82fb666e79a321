"""The actions of the menus. Keys, tool bar and command palette all come from these tables."""
