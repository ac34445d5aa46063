"""The scatter plots before and after."""

from ...engine.stages.stage import Part
from ...insight.plots.scatter.scene import Scene
from .figure import Figure
from .legend import Legend
from .marks import ORIGIN_NAMES
from .scatter_plot import ScatterPlot


class ScatterFigure(Figure):
    def __init__(self) -> None:
        plots, legend = (ScatterPlot("Scatter plot before"), ScatterPlot("Scatter plot after")), Legend()
        super().__init__(plots, legend)
        self.plots, self.legend = plots, legend

    def show_scene(self, scene: Scene, *, move: bool = True) -> None:
        before, after = scene.pictures
        same_units = [axis.units for axis in before.axes] == [axis.units for axis in after.axes]
        self.plots[0].show_picture(before, scene.groups, self.colours, None)
        self.plots[1].show_picture(after, scene.groups, self.colours, before.boundary if same_units else None)
        parts: list[Part] = [part for part in ORIGIN_NAMES if len(after.side.stage.block(part))]
        self.legend.show_entries(scene.groups, parts, self.colours)
        for plot, picture in zip(self.plots, scene.pictures, strict=True):
            plot.settle_layout()
            if move:
                plot.keep_square(scene.equal_scales)
                plot.look_at(picture.frame.view)
