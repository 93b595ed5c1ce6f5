"""One module for each kind of device, all behind `sigedge.capture.source.Source`."""
