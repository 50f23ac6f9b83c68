"""The peer: trackpy's locate and link on every core. Arguments: MOVIE MINMASS LINK_PX."""

import sys

import tifffile
import trackpy

if __name__ == "__main__":
    trackpy.quiet()
    spots = trackpy.batch(tifffile.imread(sys.argv[1]), 5, minmass=float(sys.argv[2]))
    trackpy.link(spots, float(sys.argv[3]), memory=2)
