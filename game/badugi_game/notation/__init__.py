"""Reading what people type: hands, histories, ranges and locks."""
