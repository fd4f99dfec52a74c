from orangecontrib.anomaly.widgets.owanomalydetector import OWAnomalyDetector
from orangecontrib.anomaly.widgets.owaudittests import OWAuditTests
from orangecontrib.anomaly.widgets.owboundaryplot import OWBoundaryPlot
from orangecontrib.anomaly.widgets.owclassprior import OWClassPrior
from orangecontrib.anomaly.widgets.owetaocsvm import OWEtaOCSVM
from orangecontrib.anomaly.widgets.owimportspreadsheet import OWImportSpreadsheet
from orangecontrib.anomaly.widgets.owincidenttimeline import OWIncidentTimeline
from orangecontrib.anomaly.widgets.owoutlierscore import OWOutlierScore
from orangecontrib.anomaly.widgets.owpubaselines import OWPUBaselines
from orangecontrib.anomaly.widgets.owpupretraining import OWPUPretraining
from orangecontrib.anomaly.widgets.owreview import OWReview
from orangecontrib.anomaly.widgets.owrobustocsvm import OWRobustOCSVM
from orangecontrib.anomaly.widgets.owselflearning import OWSelfLearning
from orangecontrib.anomaly.widgets.owunexpectedvalues import OWUnexpectedValues

DETECTING = [OWAnomalyDetector, OWRobustOCSVM, OWEtaOCSVM]
PU_SCORING = [OWPUPretraining, OWSelfLearning, OWPUBaselines]
SCORING = [*DETECTING, OWUnexpectedValues, *PU_SCORING]
PU = [OWClassPrior, *PU_SCORING]
FITTING = [*DETECTING, OWUnexpectedValues, OWReview, *PU]
# Those that take a table.
WIDGETS = [*FITTING, OWOutlierScore, OWBoundaryPlot, OWIncidentTimeline, OWAuditTests]
CATEGORY = [OWImportSpreadsheet, *WIDGETS]
