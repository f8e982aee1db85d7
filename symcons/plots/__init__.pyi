from .analysis import figure as figure
from .beyond import (
    freedman_figure as freedman_figure,
    location_figure as location_figure,
    normal_figure as normal_figure,
    null_set_figure as null_set_figure,
    risk_figure as risk_figure,
)
