"""These modules do the parts of a report that need Qt: drawing its pictures and printing it as a PDF."""
