"""The result files: tables, pages, the figure and the workbook."""
