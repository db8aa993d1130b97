"""Shows runs as a page, a report of failures or a picture. docs/viewer.md describes them."""
