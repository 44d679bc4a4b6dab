"""What a tree says, as tables: rules, reasons, split arithmetic and evaluation."""
