"""Write a Deck as a PowerPoint file, with native text, charts and tables that can be edited there.

`writer` makes the file from the shapes of `reporting.layout`: `canvas` draws them on a page, and
`charts` adds the charts. `template` opens the user's template and finds its layouts, `theme` reads
their colours, and `default_template` builds the template that is used otherwise. Here a *slide* is
SD2C's record, and a *native* object is python-pptx's.
"""

from sd2c_core.reporting.powerpoint.template import clean_template
from sd2c_core.reporting.powerpoint.writer import render_powerpoint

__all__ = ["clean_template", "render_powerpoint"]
