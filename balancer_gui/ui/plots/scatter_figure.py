"""The scatter plots before and after."""

from ...engine.stages.stage import Part
from ...view_data.scatter.scene import Scene
from .figure import Figure
from .legend import Legend
from .marks import ORIGIN_NAMES, MarkerLook
from .scatter_plot import ScatterPlot


class ScatterFigure(Figure):
    def __init__(self) -> None:
        plots, legend = (ScatterPlot("Scatter plot before"), ScatterPlot("Scatter plot after")), Legend()
        super().__init__(plots, legend)
        self.plots, self.legend = plots, legend

    def show_scene(self, scene: Scene, look: MarkerLook, *, move: bool = True) -> None:
        before, after = scene.pictures
        same_units = [axis.units for axis in before.axes] == [axis.units for axis in after.axes]
        self.show_first_plot(not scene.is_single)
        if scene.is_single:
            self.plots[0].forget_picture()
        else:
            self.plots[0].show_picture(before, scene.groups, self.colours, None, look)
        earlier = before.boundary if same_units and not scene.is_single else None
        self.plots[1].show_picture(after, scene.groups, self.colours, earlier, look)
        parts: list[Part] = [part for part in ORIGIN_NAMES if len(after.side.stage.block(part))]
        self.legend.show_entries(scene.groups, parts, self.colours)
        for plot, picture in zip(self.plots, scene.pictures, strict=True):
            plot.settle_layout()
            if move:
                plot.box.setAspectLocked(scene.equal_scales)
                plot.look_at(picture.frame.view)
