"""Reading SVG. The scan uses `document` and `links`, so they import no imaging library."""
