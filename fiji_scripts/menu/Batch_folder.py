#@ File (label="Folder of movies or tracks", description="Its sub-folders are the conditions.", style="directory") folder
#@ Double (label="Pixel size in microns (0: from the files)", description="The width of a pixel at the sample. It is never guessed.", value=0, min=0, style="format:0.######", persist=false) pixel_size
#@ Double (label="Frame interval in seconds (0: from the files)", description="From the start of one frame to the start of the next. It is never guessed.", value=0, min=0, style="format:0.######", persist=false) frame_interval
#@ Double (label="Spot diameter in pixels (0: automatic)", description="3, or the measured size if the spots are much wider.", value=0, min=0, style="format:0.######", persist=false) spot_size
#@ Double (label="Quality threshold (0: automatic)", description="As in the LoG detector of TrackMate.", value=0, min=0, style="format:0.######", persist=false) threshold
#@ String (label="Tracking engine", description="Both give the same tracks. trackmate starts a second Java, and is slower.", choices={"builtin", "trackmate"}, value="builtin", persist=false) engine
#@ Integer (label="Points in a segment (0: the default)", description="Longer tracks are cut into segments, and shorter ones are left out.", value=0, min=0, persist=false) length
#@ Boolean (label="Find changes along each track", description="Also find where a track changes its motion, and classify each stretch.", value=false, persist=false) along_track
#@ File (label="Settings file (optional)", description="A settings.toml, for all other options. The fields above outrank it.", value="", required=false, persist=false) settings
#@ File (label="Results folder (optional)", description="By default sptclass-results in that folder.", style="directory", value="", required=false, persist=false) output
#@ Boolean (label="Open the report", value=true) show_report

from sptclass_fiji import menu

menu.perform(menu.classify_folder, globals())
