"""Series in time: their clocks, and cleaning, filtering, thinning and cutting them."""
