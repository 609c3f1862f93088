"""The tables, figures and page that an analysis leaves in its folder."""
