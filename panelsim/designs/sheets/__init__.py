"""What goes to the kitchen and the field: codes, trays, labels and the workbook."""
