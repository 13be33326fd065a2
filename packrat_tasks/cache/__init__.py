"""The results of steps, kept between runs."""
