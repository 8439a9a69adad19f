"""Turn the counts of a run into findings: tested sentences, with their charts and quotes.

The modules form three layers, and none of them draws anything (`reporting` does that):

1. Analyses. `crosstabs` compares groups, `timelines` tests changes over time, `drivers` relates
   the clusters to a rating, `tone` judges each mention, `points` and `quotes` find what people
   say, and `privacy` masks it.
2. `breakdowns` and `evidence` run those for one run, as the user's `report_options` ask.
3. `overview_slides`, `theme_slides`, `sentences` and `appendix` word the results, as the plain
   records of `slides`. `deck` puts those in order for the app, the report and PowerPoint alike.
"""

from sd2c_core.findings.arrangement import MAX_MAIN_SLIDES
from sd2c_core.findings.deck import Deck
from sd2c_core.findings.drivers import CAUSATION_CAVEAT
from sd2c_core.findings.evidence import ReportEvidence
from sd2c_core.findings.names import LikelyName
from sd2c_core.findings.phrases import MARKS_LEGEND
from sd2c_core.findings.points import Point
from sd2c_core.findings.privacy import MAX_SCANNED_DOCUMENTS
from sd2c_core.findings.quotes import MIN_QUOTED_GROUP_SIZE, Quote
from sd2c_core.findings.rating import Rating
from sd2c_core.findings.report_options import (
    CLUSTER_WORDS,
    DOCUMENT_WORDS,
    EditedTitle,
    OwnSlide,
    Place,
    QuoteChoice,
    ReportOptions,
    TextPolicy,
    WrittenPoint,
)
from sd2c_core.findings.slide_charts import build_drivers_chart, build_heat_table, build_tone_chart
from sd2c_core.findings.slides import (
    Chart,
    ChartSeries,
    DocumentMap,
    KeyFigure,
    Line,
    Lines,
    Panel,
    Quotes,
    Slide,
    SlideCell,
    SlideTable,
)
from sd2c_core.findings.timelines import Timeline
from sd2c_core.findings.tone import (
    TONES,
    MentionPassages,
    ToneSource,
    build_tone_columns,
    compute_tones,
    convert_verdicts,
    explain_missing_tone,
    has_tones,
)

__all__ = [
    "CAUSATION_CAVEAT",
    "CLUSTER_WORDS",
    "DOCUMENT_WORDS",
    "MARKS_LEGEND",
    "MAX_MAIN_SLIDES",
    "MAX_SCANNED_DOCUMENTS",
    "MIN_QUOTED_GROUP_SIZE",
    "TONES",
    "Chart",
    "ChartSeries",
    "Deck",
    "DocumentMap",
    "EditedTitle",
    "KeyFigure",
    "LikelyName",
    "Line",
    "Lines",
    "MentionPassages",
    "OwnSlide",
    "Panel",
    "Place",
    "Point",
    "Quote",
    "QuoteChoice",
    "Quotes",
    "Rating",
    "ReportEvidence",
    "ReportOptions",
    "Slide",
    "SlideCell",
    "SlideTable",
    "TextPolicy",
    "Timeline",
    "ToneSource",
    "WrittenPoint",
    "build_drivers_chart",
    "build_heat_table",
    "build_tone_chart",
    "build_tone_columns",
    "compute_tones",
    "convert_verdicts",
    "explain_missing_tone",
    "has_tones",
]
