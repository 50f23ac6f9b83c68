#@ File (label="TrackMate file", description="The XML file that TrackMate saves.") file
#@ Double (label="Pixel size in microns (0: from the file)", description="The width of a pixel at the sample. It is never guessed.", value=0, min=0, style="format:0.######", persist=false) pixel_size
#@ Double (label="Frame interval in seconds (0: from the file)", description="From the start of one frame to the start of the next. It is never guessed.", value=0, min=0, style="format:0.######", persist=false) frame_interval
#@ Integer (label="Points in a segment (0: the default)", description="Longer tracks are cut into segments, and shorter ones are left out.", value=0, min=0, persist=false) length
#@ Boolean (label="Find changes along each track", description="Also find where a track changes its motion, and classify each stretch.", value=false, persist=false) along_track
#@ File (label="Settings file (optional)", description="A settings.toml, for all other options. The fields above outrank it.", value="", required=false, persist=false) settings
#@ File (label="Results folder (optional)", description="By default a new folder beside the file.", style="directory", value="", required=false, persist=false) output
#@ Boolean (label="Open the report", value=true) show_report

from sptclass_fiji import menu

menu.perform(menu.classify_trackmate_file, globals())
