"""A figure as the bytes of its PDF and PNG files."""

import io

import pypdfium2
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.figure import Figure

_DOTS_AN_INCH, _POINTS_AN_INCH = 200, 72


def as_pdf(figure: Figure) -> bytes:
    content = io.BytesIO()
    FigureCanvasPdf(figure).print_figure(
        content, format="pdf", dpi=_DOTS_AN_INCH, metadata={"CreationDate": None}
    )
    return content.getvalue()


def _skip_needless_measuring(axes: Axes) -> None:
    """matplotlib measures all of an axis's ticks to place its label, even if that is empty."""
    for axis in (axes.xaxis, axes.yaxis):
        if not axis.get_label_text():
            axis.set_label_coords(0.5, 0.5)
    for spine in axes.spines.values():
        spine.set_in_layout(False)


def saved(figure: Figure) -> dict[str, bytes]:
    """The files by their suffixes. The PNG is made from the PDF, as drawing twice is slow."""
    for axes in figure.axes:
        _skip_needless_measuring(axes)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)  # or saving would draw the figure once more
    pdf, png = as_pdf(figure), io.BytesIO()
    with pypdfium2.PdfDocument(pdf) as document:
        bitmap = document[0].render(scale=_DOTS_AN_INCH / _POINTS_AN_INCH)
        bitmap.to_pil().save(png, "PNG", dpi=(_DOTS_AN_INCH, _DOTS_AN_INCH), compress_level=2)
    return {"png": png.getvalue(), "pdf": pdf}
