project = "Orange3-Anomaly"
extensions = ["myst_parser"]
myst_heading_anchors = 3
html_title = "Orange3-Anomaly manual"
html_theme = "alabaster"
html_theme_options = {"page_width": "1100px", "font_family": "sans-serif"}
html_copy_source = False
html_show_copyright = False
