//! JSON with comments and trailing commas, and several values in a row.

use std::borrow::Cow;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::{MAX_DEPTH, Member, Node, SyntaxError, Text, Value};

pub fn parse(source: &Text) -> Result<Vec<Node>, SyntaxError> {
    let mut parser = Parser { source, scanner: Scanner::new(source, &ScannerOptions::default()) };
    let mut roots = Vec::new();
    while let Some(token) = parser.next()? {
        if !roots.is_empty() && !matches!(token, Token::OpenBrace | Token::OpenBracket) {
            return Err(parser.error("unexpected text after the end of the JSON value"));
        }
        roots.push(parser.value(token, 1)?);
    }
    Ok(roots)
}

struct Parser<'a> {
    source: &'a Text,
    scanner: Scanner<'a>,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Result<Option<Token<'a>>, SyntaxError> {
        loop {
            match self.scanner.scan() {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                Ok(token) => return Ok(token),
                Err(error) => return Err(self.scan_error(&error)),
            }
        }
    }

    fn required(&mut self) -> Result<Token<'a>, SyntaxError> {
        self.next()?.ok_or_else(|| self.error("the JSON ends before every bracket is closed"))
    }

    fn error(&self, message: &str) -> SyntaxError {
        SyntaxError::at(self.source, self.scanner.token_start(), message)
    }

    fn scan_error(&self, error: &jsonc_parser::errors::ParseError) -> SyntaxError {
        use jsonc_parser::ParseStringErrorKind as InString;
        use jsonc_parser::errors::ParseErrorKind as Kind;
        // The scanner's own messages can quote the text.
        let in_string = match error.kind() {
            Kind::String(InString::UnterminatedStringLiteral) => return self.error("string is never closed"),
            Kind::String(_) => "invalid escape in a string; a literal backslash is written twice",
            Kind::UnterminatedCommentBlock => return self.error("comment is never closed"),
            _ => return self.error("unexpected character in JSON"),
        };
        SyntaxError::at(self.source, error.range().start, in_string)
    }

    fn token_text(&self) -> Text {
        self.source.slice(self.scanner.token_start()..self.scanner.token_end())
    }

    fn string(&self, decoded: Cow<'_, str>) -> Text {
        let raw = self.source.slice(self.scanner.token_start() + 1..self.scanner.token_end().saturating_sub(1));
        match decoded {
            Cow::Borrowed(_) => raw,
            Cow::Owned(decoded) => Text::aligned(&raw, &decoded, true),
        }
    }

    fn value(&mut self, token: Token<'a>, depth: usize) -> Result<Node, SyntaxError> {
        let start = self.scanner.token_start();
        let value = match token {
            Token::OpenBrace | Token::OpenBracket if depth > MAX_DEPTH => {
                return Err(SyntaxError::too_deep(self.source, start));
            }
            Token::OpenBrace => Value::Object(self.list(&Token::CloseBrace, depth, Self::member)?.into()),
            Token::OpenBracket => Value::Array(self.list(&Token::CloseBracket, depth, Self::value)?.into()),
            Token::String(decoded) => Value::String(self.string(decoded)),
            Token::Number(_) => Value::Number(self.token_text()),
            Token::Boolean(flag) => Value::Bool(flag),
            Token::Null => Value::Null,
            _ => return Err(self.error("expected a JSON value")),
        };
        Ok(Node { place: self.source.place_of(start..self.scanner.token_end()), value })
    }

    fn member(&mut self, token: Token<'a>, depth: usize) -> Result<Member, SyntaxError> {
        let key = match token {
            Token::String(decoded) => self.string(decoded),
            Token::Word(word) if word.is_ascii() => self.token_text(),
            _ => return Err(self.error("expected a key in quotes")),
        };
        if self.required()? != Token::Colon {
            return Err(self.error("expected a colon after the key"));
        }
        let token = self.required()?;
        Ok(Member { key, value: self.value(token, depth)? })
    }

    fn list<T>(
        &mut self,
        close: &Token<'a>,
        depth: usize,
        element: fn(&mut Self, Token<'a>, usize) -> Result<T, SyntaxError>,
    ) -> Result<Vec<T>, SyntaxError> {
        let mut elements = Vec::new();
        loop {
            let token = self.required()?;
            if token == *close {
                return Ok(elements);
            }
            elements.push(element(self, token, depth + 1)?);
            match self.required()? {
                Token::Comma => {}
                token if token == *close => return Ok(elements),
                _ => return Err(self.error("expected a comma or a closing bracket")),
            }
        }
    }
}
