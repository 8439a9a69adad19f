"""Lay out a slide as plain shapes, which the HTML and the PowerPoint writers then draw alike.

`shapes` defines those shapes, and `style` the colours and the frame of a page. `text_fit` estimates
the room that a text needs. `slide` divides the page, and `lists`, `bars`, `line_chart`, `table` and
`document_map` each fill one kind of panel. Lengths and font sizes are in points, on a page that is
about 540 high. A text that does not fit is wrapped and then made smaller, and is never cut.
"""
